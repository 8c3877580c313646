# One role for each function. None may scan the table or change the settings.
# tests/aws holds every call that a function makes against its role.
Resources:
  DispatcherRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: &lambda
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal: {Service: lambda.amazonaws.com}
      Policies:
        - PolicyName: dispatcher
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: [logs:CreateLogStream, logs:PutLogEvents], Resource: !GetAtt DispatcherLogs.Arn}
              - Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:Query, dynamodb:PutItem]
                Resource: &table !Sub arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/pricedawn-${Stage}
                Condition:
                  ForAllValues:StringLike: {dynamodb:LeadingKeys: ["*#control"]}
              - &list_files # without it, S3 answers "forbidden" for a file that is not there
                Effect: Allow
                Action: s3:ListBucket
                Resource: !Sub arn:${AWS::Partition}:s3:::pricedawn-${Stage}-${AWS::AccountId}-${AWS::Region}
              - &read_files
                Effect: Allow
                Action: s3:GetObject
                Resource: !Sub arn:${AWS::Partition}:s3:::pricedawn-${Stage}-${AWS::AccountId}-${AWS::Region}/*
              - Effect: Allow
                Action: s3:PutObject
                Resource: !Sub arn:${AWS::Partition}:s3:::pricedawn-${Stage}-${AWS::AccountId}-${AWS::Region}/.pricedawn/last-good-settings.toml
              - Effect: Allow
                Action: sqs:SendMessage
                Resource: [!GetAtt CrawlQueue.Arn, !GetAtt WorkQueue.Arn, !GetAtt MorningQueue.Arn]
              - &see_throttle
                Effect: Allow
                Action: lambda:GetFunctionConcurrency
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:pricedawn-${Stage}-fetcher

  FetcherRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: *lambda
      Policies:
        - PolicyName: fetcher
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: [logs:CreateLogStream, logs:PutLogEvents], Resource: !GetAtt FetcherLogs.Arn}
              - Effect: Allow
                Action: &consume [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes, sqs:ChangeMessageVisibility]
                Resource: !GetAtt CrawlQueue.Arn
              - &use_store
                Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:BatchGetItem, dynamodb:Query, dynamodb:PutItem, dynamodb:BatchWriteItem]
                Resource: *table
              - *list_files
              - *read_files
              - Effect: Allow # it reads the catalogue, to ask first for what resembles ours, and keeps that reading
                Action: [s3:PutObject, s3:DeleteObject]
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::pricedawn-${Stage}-${AWS::AccountId}-${AWS::Region}/.pricedawn/catalog/*
                  - !Sub arn:${AWS::Partition}:s3:::pricedawn-${Stage}-${AWS::AccountId}-${AWS::Region}/.pricedawn/downloads/*
              - &read_other_bucket !If
                - HasCatalogBucket
                - {Effect: Allow, Action: s3:GetObject, Resource: !Sub "arn:${AWS::Partition}:s3:::${CatalogBucket}/*"}
                - !Ref AWS::NoValue
              - *see_throttle
              - &read_secrets
                Effect: Allow
                Action: secretsmanager:GetSecretValue
                Resource: !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:pricedawn/${Stage}/*
              - &but_not_the_link_secret
                Effect: Deny
                Action: secretsmanager:GetSecretValue
                Resource: !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:pricedawn/${Stage}/PRICEDAWN_LINK_SECRET-*
              - Effect: Deny # it reads strangers' pages, so it never holds the key that changes our prices
                Action: secretsmanager:GetSecretValue
                Resource: !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:pricedawn/${Stage}/SHOP_WRITE_KEY*
              - !If
                - HasSubnets
                - Effect: Allow
                  Action:
                    - ec2:CreateNetworkInterface
                    - ec2:DescribeSubnets
                    - ec2:AssignPrivateIpAddresses
                    - ec2:UnassignPrivateIpAddresses
                  Resource: "*" # Lambda accepts nothing narrower
                - !Ref AWS::NoValue
              - Effect: Allow # with no subnets too: Lambda removes its interfaces only after the fetchers have left them
                Action: [ec2:DescribeNetworkInterfaces, ec2:DeleteNetworkInterface]
                Resource: "*"
              - Effect: Deny # those are for Lambda itself, and not for the code that reads strangers' pages
                Action: ec2:*
                Resource: "*"
                Condition:
                  ArnEquals:
                    lambda:SourceFunctionArn: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:pricedawn-${Stage}-fetcher

  WorkerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: *lambda
      Policies:
        - PolicyName: worker
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: [logs:CreateLogStream, logs:PutLogEvents], Resource: !GetAtt WorkerLogs.Arn}
              - {Effect: Allow, Action: *consume, Resource: !GetAtt WorkQueue.Arn}
              - *use_store
              - &find_barcodes
                Effect: Allow
                Action: dynamodb:Query
                Resource: !Sub arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/pricedawn-${Stage}/index/by_gtin
              - *list_files
              - *read_files
              - &keep_files
                Effect: Allow
                Action: [s3:PutObject, s3:DeleteObject]
                Resource: !Sub arn:${AWS::Partition}:s3:::pricedawn-${Stage}-${AWS::AccountId}-${AWS::Region}/.pricedawn/*
              - *read_other_bucket
              - *read_secrets
              - *but_not_the_link_secret
              - &send_mail # the sender is in the settings, and in the sandbox SES asks this of the recipients too
                Effect: Allow
                Action: [ses:SendEmail, ses:SendRawEmail]
                Resource:
                  - !Sub arn:${AWS::Partition}:ses:${AWS::Region}:${AWS::AccountId}:identity/*
                  - !Sub arn:${AWS::Partition}:ses:${AWS::Region}:${AWS::AccountId}:configuration-set/${MailSet}

  MorningRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: *lambda
      Policies:
        - PolicyName: morning
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: [logs:CreateLogStream, logs:PutLogEvents], Resource: !GetAtt MorningLogs.Arn}
              - {Effect: Allow, Action: *consume, Resource: !GetAtt MorningQueue.Arn}
              - *use_store
              - *find_barcodes
              - *list_files
              - *read_files
              - *keep_files
              - *read_other_bucket
              - Effect: Allow
                Action: [s3:PutObject, s3:DeleteObject]
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::pricedawn-${Stage}-${AWS::AccountId}-${AWS::Region}/reports/*
                  - !Sub arn:${AWS::Partition}:s3:::pricedawn-${Stage}-${AWS::AccountId}-${AWS::Region}/history/*
              - &read_own_secrets # not those of shops and services
                Effect: Allow
                Action: secretsmanager:GetSecretValue
                Resource: !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:pricedawn/${Stage}/PRICEDAWN_*
              - *send_mail

  WebRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: *lambda
      Policies:
        - PolicyName: web
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: [logs:CreateLogStream, logs:PutLogEvents], Resource: !GetAtt WebLogs.Arn}
              - *use_store
              - *find_barcodes
              - *list_files
              - *read_files
              - *keep_files
              - *read_other_bucket
              - *read_own_secrets
              - *send_mail
