Resources:
  MailSet:
    Type: AWS::SES::ConfigurationSet
    Properties:
      Name: !Sub pricedawn-${Stage}

  MailEvents:
    Type: AWS::SES::ConfigurationSetEventDestination
    Properties:
      ConfigurationSetName: !Ref MailSet
      EventDestination:
        Enabled: true
        MatchingEventTypes: [bounce, complaint]
        CloudWatchDestination:
          DimensionConfigurations:
            - DimensionName: ses:configuration-set
              DimensionValueSource: messageTag
              DefaultDimensionValue: !Ref MailSet
